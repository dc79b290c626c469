apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: foreword-redis
spec:
  serviceName: foreword-redis
  selector:
    matchLabels: {app: foreword-redis}
  template:
    metadata:
      labels: {app: foreword-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8.8-alpine
          command: [redis-server, /etc/redis/redis.conf, --requirepass, $(REDISCLI_AUTH)]
          workingDir: /data
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: foreword, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli ping | grep -q PONG"]}
            periodSeconds: 2
          # Twice maxmemory, for the fork that rewrites the log.
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {memory: 2560Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/redis, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: foreword-redis}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: foreword-redis
spec:
  selector: {app: foreword-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: foreword-redis
spec:
  podSelector:
    matchLabels: {app: foreword-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {foreword-redis: client}
      ports:
        - port: redis
