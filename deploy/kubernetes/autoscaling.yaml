# Scales on the lag of `requested` alone. A tier's lag counts callbacks that wait their turn, and no worker shortens that.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: callbackd-worker
spec:
  scaleTargetRef: { name: callbackd-worker }
  # Never zero: retries fall due while `requested` is empty.
  minReplicaCount: 2
  # The partitions of `requested`.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change rebalances the groups, so a short burst is left to the workers that are there.
        scaleUp: { stabilizationWindowSeconds: 60 }
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{ type: Pods, value: 1, periodSeconds: 120 }]
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: set by kustomization.yaml
        topic: callback.requested
        consumerGroup: callback.requested
        offsetResetPolicy: earliest
        # For each worker.
        lagThreshold: '10000'
