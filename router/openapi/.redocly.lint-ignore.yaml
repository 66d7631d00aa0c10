# It only redirects.
openapi.json:
  operation-2xx-response:
    - '#/paths/~1/get/responses'
