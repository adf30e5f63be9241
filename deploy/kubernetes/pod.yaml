# What the pods of both roles have in common. kustomization.yaml lays it over each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '8080'
    spec:
      # After SIGTERM the attempts in flight finish within 75 s.
      terminationGracePeriodSeconds: 85
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - name: policies
          configMap: { name: callbackd-policies }
      containers:
        - name: callbackd
          image: callbackd
          ports:
            - { name: http, containerPort: 8080 }
          envFrom:
            - configMapRef: { name: callbackd }
            - secretRef: { name: callbackd }
          volumeMounts:
            - { name: policies, mountPath: /etc/callbackd, readOnly: true }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # /healthz stays 200 while Kafka or MongoDB is away, so an outage restarts nothing.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          # An API pod stays ready while Kafka is in trouble, so that staff can still search and pause.
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
