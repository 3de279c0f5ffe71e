oracle:
  deployment: deployment.json
  providers:
    - label: first
      url: ${FIRST_RPC_URL}
    - label: second
      url: ${SECOND_RPC_URL}
    - label: third
      url: ${THIRD_RPC_URL}
  min_agree: 2
