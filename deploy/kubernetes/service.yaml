apiVersion: v1
kind: Service
metadata:
  name: laneway
spec:
  selector:
    app.kubernetes.io/name: laneway
  ports:
    - { name: http, port: 80, targetPort: http }
