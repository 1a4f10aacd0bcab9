# One durable Redis. While its pod moves, Laneway answers 503.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: redis
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          image: redis:8.8-alpine
          command: [redis-server, /run/secrets/redis/redis.conf]
          args: [--appendonly, "yes", --appendfsync, always, --save, "", --maxmemory, 1gb, --maxmemory-policy, noeviction]
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec:
              command:
                - sh
                - -c
                - REDISCLI_AUTH=`cut -d ' ' -f 2 /run/secrets/redis/redis.conf` redis-cli ping | grep -qx PONG
            periodSeconds: 2
            timeoutSeconds: 4
          # Rewriting the append-only file can double its memory.
          resources:
            requests: { cpu: 250m, memory: 2Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: password, mountPath: /run/secrets/redis, readOnly: true }
      volumes:
        - { name: password, secret: { secretName: redis } }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector:
    app.kubernetes.io/name: redis
  ports:
    - { name: redis, port: 6379 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: redis
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: laneway
      ports:
        - port: redis
