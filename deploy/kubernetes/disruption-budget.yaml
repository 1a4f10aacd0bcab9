apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: laneway
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: laneway
  maxUnavailable: 1
  # While Redis is away no pod is ready, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
