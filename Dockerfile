FROM node:24-slim AS build
WORKDIR /source
COPY . .
# Installs the packages, builds, and copies only what runs.
RUN npm run image -- /app
# The checkout may have been private to its owner.
RUN chmod -R a+rX /app

FROM node:24-slim
ENV NODE_ENV=production GODWIT_HOST=0.0.0.0
# As the launcher does, to bound memory.
ENV NODE_OPTIONS=--max-semi-space-size=16 MALLOC_ARENA_MAX=2
WORKDIR /app
COPY --from=build /app .
USER 1000:1000
EXPOSE 7400 7401
ENTRYPOINT ["node", "/app/apps/cli/dist/main.js"]
