apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: laneway
spec:
  tls:
    - hosts: [&host bot.example]
      secretName: laneway-tls
  rules:
    - host: *host
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: laneway, port: { name: http } }
