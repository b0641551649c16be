# This stage has the compiler that better-sqlite3 needs when no prebuilt binary fits, and git.
FROM node:22-bookworm AS build
WORKDIR /app
# "npm run image" puts the installed orchesty-effects here as a tarball. Without it, package.json says where it is.
COPY package*.json *.tgz ./
RUN npm install --omit=dev $(ls ./orchesty-effects.tgz 2>/dev/null)

FROM node:22-bookworm-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY connectors connectors
# The store holds waits, and the record that keeps a call from being sent twice. It must outlive the container.
RUN mkdir .data && chown node:node .data
VOLUME /app/.data
USER node
# Orchesty calls the first port; callbacks come to the second.
EXPOSE 8080 8081
CMD ["node_modules/.bin/orchesty-effects", "serve"]
