apiVersion: apps/v1
kind: Deployment
metadata:
  name: callbackd-api
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: callbackd
      app.kubernetes.io/component: api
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
          args: [serve, --role, api]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            # The largest bodies, several at once, take it to nearly 500 MB.
            limits: { memory: 768Mi }
          lifecycle:
            # Keeps answering until the Service has stopped sending requests here.
            preStop: { sleep: { seconds: 5 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callbackd-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: callbackd
      app.kubernetes.io/component: api
---
apiVersion: v1
kind: Service
metadata:
  name: callbackd
spec:
  selector:
    app.kubernetes.io/name: callbackd
    app.kubernetes.io/component: api
  ports:
    - { name: http, port: 8080, targetPort: http }
