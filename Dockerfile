# One image for each service:  docker build --build-arg SERVICE=gateway -t kimo.local/gateway .
ARG BASE=node:24-slim

# The bundles are JavaScript, so one build serves every service and every platform.
FROM --platform=$BUILDPLATFORM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# The first step of docker-compose.yml.
FROM ${BASE} AS bootstrap
COPY package.json /app/
COPY crds /app/crds
COPY k8s /app/k8s
COPY --from=build /src/dist/compose /app/dist/compose
ENTRYPOINT ["node", "/app/dist/compose/main.mjs"]

FROM ${BASE} AS service
ARG SERVICE
ENV NODE_ENV=production
# The gateway serves these files from beside its own folder.
COPY --from=build /src/dist/console /app/dist/console
COPY --from=build /src/dist/${SERVICE}/main.mjs /app/dist/service/main.mjs
USER 1000:1000
ENTRYPOINT ["node"]
CMD ["/app/dist/service/main.mjs"]
