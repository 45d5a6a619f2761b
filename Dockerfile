# One image of every service, whose first argument picks one:  docker build -t kimo.local/kimo .
# An image of one service:  docker build --build-arg SERVICE=gateway -t kimo.local/gateway .
ARG SERVICE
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

FROM ${BASE} AS runtime
ENV NODE_ENV=production
# The gateway serves these files from beside its own folder.
COPY --from=build /src/dist/console /app/dist/console
USER 1000:1000

FROM runtime AS image
COPY --from=build /src/dist/gateway /app/dist/gateway
COPY --from=build /src/dist/backend-adapter /app/dist/backend-adapter
COPY --from=build /src/dist/router /app/dist/router
COPY --from=build /src/dist/template-controller /app/dist/template-controller
COPY --from=build /src/dist/instance-controller /app/dist/instance-controller
COPY --from=build /src/dist/lifecycle-controller /app/dist/lifecycle-controller
COPY --from=build /src/dist/set-controller /app/dist/set-controller
COPY --from=build /src/dist/fence-controller /app/dist/fence-controller
COPY --from=build /src/dist/check-controller /app/dist/check-controller
COPY tools/build/run-service.mjs /app/
ENTRYPOINT ["node", "/app/run-service.mjs"]

FROM runtime AS image-of-one-service
ARG SERVICE
COPY --from=build /src/dist/${SERVICE}/main.mjs /app/dist/service/main.mjs
ENTRYPOINT ["node"]
CMD ["/app/dist/service/main.mjs"]

FROM image${SERVICE:+-of-one-service} AS service
