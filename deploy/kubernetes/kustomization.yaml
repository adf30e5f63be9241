# kubectl apply -k deploy/kubernetes, once the Secret `callbackd` exists. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - worker.yaml
  - api.yaml
  # Needs KEDA. Without it, remove this line and scale by the worker's `replicas`.
  - autoscaling.yaml

images:
  - name: callbackd
    newName: registry.example/callbackd
    newTag: 0.1.0

# A generated name ends in a hash of the content, so a change here rolls the pods.
configMapGenerator:
  - name: callbackd
    literals:
      # As SERVICE.NAMESPACE.svc, since KEDA looks the brokers up too, from a namespace of its own.
      - CALLBACKD_KAFKA_BROKERS=kafka.default.svc:9092
      - CALLBACKD_CONFIG=/etc/callbackd/callbackd.yaml
  - name: callbackd-policies
    files:
      - callbackd.yaml

patches:
  - path: pod.yaml
    target: { kind: Deployment }

replacements:
  - source: { kind: ConfigMap, name: callbackd, fieldPath: data.CALLBACKD_KAFKA_BROKERS }
    targets:
      - select: { kind: ScaledObject }
        fieldPaths: [spec.triggers.0.metadata.bootstrapServers]
