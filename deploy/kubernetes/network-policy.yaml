# Every pod that can connect from gateway.trusted_proxies can also forge a visitor's address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: laneway
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: laneway
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              laneway-client: "true"
      ports:
        - port: http
