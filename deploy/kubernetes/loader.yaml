# kubectl create -f deploy/kubernetes/loader.yaml, once for each load.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: foreword-loader-
spec:
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {app: foreword-loader, foreword-redis: client}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: loader
          image: foreword:0.1.0
          # The starter model. For your own, mount its file and add the path.
          args: [load]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: foreword, key: redis-password}
            - {name: FOREWORD_REDIS, value: "redis://:$(REDIS_PASSWORD)@foreword-redis:6379"}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
