apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel # None is ready without another.
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      affinity:
        podAntiAffinity: # Two on one machine would be lost together.
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app.kubernetes.io/name: nats}}}
      securityContext: {runAsNonRoot: true, runAsUser: 10002, fsGroup: 10002, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: nats
          image: nats:2.10.27
          args: [--config, /etc/nats/nats.conf]
          env:
            - {name: NATS_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: terrane-nats, key: password}}}
            - name: NATS_ROUTES
              value: >-
                ["nats://route:$(NATS_PASSWORD)@nats-0.nats:6222", "nats://route:$(NATS_PASSWORD)@nats-1.nats:6222",
                "nats://route:$(NATS_PASSWORD)@nats-2.nats:6222"]
          ports: [{name: client, containerPort: 4222}, {name: monitor, containerPort: 8222}]
          readinessProbe: {httpGet: {path: /healthz, port: monitor}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: config, mountPath: /etc/nats}]
      volumes:
        - {name: config, configMap: {name: nats}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 60Gi}}}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nats}
  ports: [{name: client, port: 4222}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: nats}}
