FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY src src
COPY console console
RUN npm run build && npm ci --omit=dev --ignore-scripts
RUN mkdir bin && ln -s ../dist/main.js bin/callbackd && chmod +x dist/main.js

FROM node:24-slim
WORKDIR /app
ENV NODE_ENV=production CALLBACKD_HOST=0.0.0.0 PATH=/app/bin:$PATH
COPY LICENSE package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/bin bin
# The image's `node` user, by number so that Kubernetes can see that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.CALLBACKD_PORT || 8080}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["callbackd"]
CMD ["serve"]
