apiVersion: v1
kind: Secret
metadata:
  name: demo-tcp-flag
stringData:
  flag: flag{six_times_seven}
---
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeTemplate
metadata:
  name: demo-tcp
spec:
  displayName: Quick sum
  description: Connect with netcat and answer the question.
  category: misc
  difficulty: easy
  points: 50
  flagSecretRef: { name: demo-tcp-flag }
  ttl: 30m
  container:
    image: kimo.local/demo:dev
    command: [sh, -c, 'trap "exit 0" TERM; nc -ll -p 1337 -e sh /app/quiz.sh & wait']
    ports:
      - { name: quiz, containerPort: 1337, expose: true }
    flag: { file: /flag.txt }
    files:
      - path: /app/quiz.sh
        content: |
          echo 'KIMO demo challenge: what is 6 * 7?'
          read -r answer
          if [ "$answer" = 42 ]; then cat /flag.txt; echo; else echo 'No.'; fi
