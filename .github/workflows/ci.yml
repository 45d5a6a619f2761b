name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tests install Debian's packages, and run real pods.
    container:
      image: node:24-bookworm
      options: --privileged --volume /tmp
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run

  # Pushes <IMAGE_PREFIX>:<tag>, and <IMAGE_PREFIX>/<service>:<tag> for each service.
  # IMAGE_PREFIX is a variable of the repository: <registry>/<owner>/kimo.
  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    env:
      PREFIX: ${{ vars.IMAGE_PREFIX }}
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-buildx-action@v3
      - name: Log in
        env:
          LOGIN: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          : "${PREFIX:?Set the repository variable IMAGE_PREFIX}"
          docker login "${PREFIX%%/*}" --username "$LOGIN" --password-stdin <<<"$PASSWORD"
      - name: Build and push
        run: |
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$PREFIX:$GITHUB_REF_NAME" --push .
          for service in gateway backend-adapter router {template,instance,lifecycle,set,fence,check}-controller; do
            docker buildx build --platform linux/amd64,linux/arm64 --build-arg "SERVICE=$service" \
              --tag "$PREFIX/$service:$GITHUB_REF_NAME" --push .
          done
