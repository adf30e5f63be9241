apiVersion: apps/v1
kind: Deployment
metadata:
  name: callbackd-worker
spec:
  # KEDA applies its minimum only once it has reached Kafka. Until then this is the count, and left out it is 1.
  replicas: 2
  # Each join and leave rebalances the groups; this lets them settle between the steps of a rollout.
  minReadySeconds: 15
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: callbackd
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *labels }
      containers:
        - name: callbackd
          args: [serve, --role, worker]
          resources:
            # A worker is one thread, so a second core would idle. Add workers instead.
            requests: { cpu: '1', memory: 512Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callbackd-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: callbackd
      app.kubernetes.io/component: worker
