# A site with a database of its own. Only the database holds the flag, and each team's flag is different.
apiVersion: v1
kind: Secret
metadata:
  name: demo-database-flag
stringData:
  flag: flag{mind_your_patterns}
---
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeTemplate
metadata:
  name: demo-database
spec:
  displayName: Corner shop
  description: The search box takes a regular expression, and shows public rows only.
  category: web
  difficulty: medium
  points: 200
  flagSecretRef: { name: demo-database-flag }
  flagMode: perInstance
  container:
    name: web
    image: kimo.local/demo:dev
    command: [sh, -c, 'trap "exit 0" TERM; httpd -f -p 80 -h /www & wait']
    dependsOn: [db]
    ports:
      - { name: http, containerPort: 80, expose: true }
    files:
      - path: /www/index.html
        content: |
          <!doctype html>
          <title>Corner shop</title>
          <form action="/cgi-bin/search"><input name="q" value="tea" aria-label="Product"> <button>Search</button></form>
      - path: /www/cgi-bin/search
        mode: 0555
        content: |
          #!/bin/sh
          printf 'Content-Type: text/plain\r\n\r\n'
          echo "^public .*$(httpd -d "${QUERY_STRING#q=}")" | nc db 5432
  companions:
    - name: db
      image: kimo.local/demo:dev
      command: [sh, -c, 'trap "exit 0" TERM; nc -ll -p 5432 -e sh /db/query.sh & wait']
      ports:
        - { name: db, containerPort: 5432 }
      files:
        - path: /db/query.sh
          content: |
            read -r pattern && grep -E -e "$pattern" /db/rows
        - path: /db/rows
          content: |
            public tea 3.00
            public biscuits 2.50
            private $(FLAG)
