apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: laneway

resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - ingress.yaml
  - network-policy.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - redis.yaml

images:
  - name: laneway
    newName: registry.example/laneway
    newTag: 0.1.0

# Their names end in a hash of the content, so a change replaces the pods.
configMapGenerator:
  - name: laneway
    files: [config.toml]
secretGenerator:
  - name: laneway
    files: [secrets/laneway.env]
  - name: redis
    files: [secrets/redis.conf]
