apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: laneway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: laneway }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # A replica's event loop has one core, so half of it leaves room for a lost neighbour's load.
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 500m }
  behavior:
    # Slowly, since each pod that goes makes its sockets reconnect.
    scaleDown:
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
