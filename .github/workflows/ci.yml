name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    # This image has Java, Maven, PostgreSQL, Chrome and Docker Compose.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and start the cluster
        run: |
          deploy/make-env
          docker compose up --build --wait
      - name: Serve the dashboard, and take an event from the gateway to the log
        run: |
          key=$(sed -n 's/^GODWIT_ADMIN_KEY=//p' .env)
          api() {
            curl --silent --show-error --fail-with-body --retry 20 --retry-delay 1 --retry-all-errors \
              "http://127.0.0.1:7400$1" -H "Authorization: Bearer $key" -H 'X-Organization-Id: acme' "${@:2}"
          }
          api /dashboard --output /dev/null
          api /v1/organizations/acme -X PUT -d '{"name": "Acme"}'
          api /v1/events -d '{"organization_id": "acme", "id": "smoke", "type": "invoice.paid", "data": {}}'
          api /v1/events/smoke
      - if: failure()
        run: docker compose logs --tail 200
