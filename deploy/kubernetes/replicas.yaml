apiVersion: apps/v1
kind: Deployment
metadata:
  name: foreword
spec:
  selector:
    matchLabels: {app: foreword}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: foreword, foreword-redis: client}
    spec:
      automountServiceAccountToken: false
      # They would be FOREWORD_* variables, like the settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: foreword}
      containers:
        - name: foreword
          image: foreword:0.1.0
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: foreword, key: redis-password}
            - name: FOREWORD_TOKEN
              valueFrom:
                secretKeyRef: {name: foreword, key: token}
            - {name: FOREWORD_REDIS, value: "redis://:$(REDIS_PASSWORD)@foreword-redis:6379"}
            - {name: FOREWORD_MAX_REQUEST_KIB, value: "256"}
            - {name: FOREWORD_TLS_CERT, value: /tls/tls.crt}
            - {name: FOREWORD_TLS_KEY, value: /tls/tls.key}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          # Over HTTPS, because the kubelet's gRPC probe has no TLS. These paths need no token.
          startupProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            timeoutSeconds: 5
          lifecycle:
            # The pod leaves the Service before SIGTERM closes its port.
            preStop:
              exec: {command: [sleep, "5"]}
          # A worker is one core. A CPU limit would add pauses to keystrokes.
          resources:
            requests: {cpu: "1", memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tls
          secret: {secretName: foreword-tls, defaultMode: 288} # r--r-----
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: foreword
spec:
  selector: {app: foreword}
  ports:
    # No standard appProtocol means HTTP/2 over TLS: `https` lets a gateway speak HTTP/1.1, and
    # `grpc` or `kubernetes.io/h2c` means no TLS. Istio reads the name's first word.
    - {name: tls-grpc, port: 50051, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: foreword
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: foreword}
  minReplicas: 2
  maxReplicas: 20
  # Early, because open connections stay where they are and only new ones reach a new replica.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: foreword
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: foreword}
