# A zone's two servers, of which the first to take the lease is the owner, and an address for each.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: terrane
spec:
  serviceName: terrane-http
  replicas: 2
  podManagementPolicy: Parallel
  minReadySeconds: 30 # For a restarted standby to catch up before its owner is restarted.
  selector:
    matchLabels: {app.kubernetes.io/name: terrane}
  template:
    metadata:
      labels: {app.kubernetes.io/name: terrane}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: terrane}}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: terrane
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: DOMAIN, valueFrom: {configMapKeyRef: {name: terrane-cluster, key: domain}}}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: terrane-nats, key: password}}}
            - {name: TERRANE_ZONE, valueFrom: {fieldRef: {fieldPath: "metadata.labels['terrane/zone']"}}}
            - {name: TERRANE_ADVERTISE, value: "$(POD).$(DOMAIN):7777"}
            - name: TERRANE_CLUSTER
              value: "nats://terrane:$(PASSWORD)@nats-0.nats,nats://terrane:$(PASSWORD)@nats-1.nats,\
                nats://terrane:$(PASSWORD)@nats-2.nats"
            - {name: TERRANE_TOKEN_KEY_FILE, value: /run/secrets/terrane/token.key}
            - {name: TERRANE_HTTP, value: "0.0.0.0:8080"}
            - {name: TERRANE_HTTP_PASSWORD_FILE, value: /run/secrets/terrane/map.password}
            - {name: TERRANE_LOG_FORMAT, value: json}
          ports:
            - {name: game, containerPort: 7777, protocol: UDP}
            - {name: http, containerPort: 8080}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 10, timeoutSeconds: 3}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 3}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /run/secrets/terrane, readOnly: true}
      volumes:
        - {name: secrets, secret: {secretName: terrane}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: Service
metadata:
  name: terrane-0
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true # An owner that has lost NATS keeps its players.
  selector: {app.kubernetes.io/name: terrane, apps.kubernetes.io/pod-index: "0"}
  ports: [{name: game, port: 7777, targetPort: game, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata:
  name: terrane-1
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: terrane, apps.kubernetes.io/pod-index: "1"}
  ports: [{name: game, port: 7777, targetPort: game, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata:
  name: terrane-http
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: terrane}
  ports: [{name: http, port: 8080, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: terrane
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: terrane}}
