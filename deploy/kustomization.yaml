# kubectl apply -k deploy. The loader is apart, so that applying this never replaces a model.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/redis.yaml
  - kubernetes/replicas.yaml
configMapGenerator:
  - name: foreword-redis
    files: [redis.conf]
