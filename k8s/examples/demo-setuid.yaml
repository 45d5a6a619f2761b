# Players get a shell, and only a setuid program can read the flag. It needs an exception and an image that only the
# embedded node has, so kustomization.yaml leaves it out:
#   KIMO_ALLOWED_EXCEPTIONS=privilegeEscalation npm start
#   . .kimo/env && kubectl apply -n kimo -f k8s/examples/demo-setuid.yaml
apiVersion: v1
kind: Secret
metadata:
  name: demo-setuid-flag
stringData:
  flag: flag{borrowed_powers}
---
apiVersion: kimo.kimo.io/v1alpha1
kind: ChallengeTemplate
metadata:
  name: demo-setuid
spec:
  displayName: Borrowed powers
  description: You have a shell, but /flag.txt belongs to root.
  category: pwn
  difficulty: easy
  points: 100
  flagSecretRef: { name: demo-setuid-flag }
  container:
    image: kimo.local/demo-setuid:dev
    command: [sh, -c, 'trap "exit 0" TERM; nc -ll -p 1337 -e sh -c "exec sh 2>&1" & wait']
    ports:
      - { name: shell, containerPort: 1337, expose: true }
    flag: { file: /flag.txt, readableBy: root }
    security: { allowPrivilegeEscalation: true }
