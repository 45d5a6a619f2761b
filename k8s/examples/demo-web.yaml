apiVersion: v1
kind: Secret
metadata:
  name: demo-web-flag
stringData:
  flag: flag{robots_know_best}
---
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeTemplate
metadata:
  name: demo-web
spec:
  displayName: Keep out
  description: This site asks crawlers to stay away from something.
  category: web
  difficulty: easy
  points: 100
  flagSecretRef: { name: demo-web-flag }
  ttl: 30m
  container:
    image: kimo.local/demo:dev
    command: [sh, -c, 'trap "exit 0" TERM; httpd -f -p 8080 -h /www & wait']
    ports:
      - { name: http, containerPort: 8080, expose: true }
    files:
      - path: /www/index.html
        content: |
          <!doctype html>
          <title>KIMO demo</title>
          <h1>KIMO demo challenge</h1>
          <p>This copy is your team's own. Robots are not welcome.</p>
      - path: /www/robots.txt
        content: |
          User-agent: *
          Disallow: /keep-out.txt
      - path: /www/keep-out.txt
        content: |
          $(FLAG)
