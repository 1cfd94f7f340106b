repo:
  namespace: strata
  api: v2.0
