# A challenge that all teams share for the length of one round. Players see nothing of it before then. To open it now:
#   kubectl patch -n kimo challengeset demo-finals --type=merge -p '{"spec":{"schedule":{"startAt":null}}}'
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeSet
metadata:
  name: demo-finals
spec:
  challenges: [demo-final]
  schedule: { startAt: '2099-01-01T10:00:00Z', endAt: '2099-01-01T18:00:00Z' }
---
apiVersion: v1
kind: Secret
metadata:
  name: demo-final-flag
stringData:
  flag: flag{right_on_time}
---
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeTemplate
metadata:
  name: demo-final
spec:
  displayName: Right on time
  description: The flag is on the front page, while the round lasts.
  category: misc
  difficulty: easy
  points: 10
  flagSecretRef: { name: demo-final-flag }
  instanceMode: shared
  shared: { alwaysOn: true, replicas: 2 }
  container:
    image: kimo.local/demo:dev
    ports:
      - { name: http, containerPort: 8080, expose: true }
    flag: { file: /www/index.html }
