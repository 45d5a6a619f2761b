flagMode: perInstance
check:
  image: ./solver
