# One world in one pod. Push the image to your registry, name it here and in backup.yaml, and then:
#   kubectl create secret generic terrane --from-file=token.key --from-file=map.password
#   kubectl apply -f server.yaml -f backup.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: terrane
spec:
  serviceName: terrane-http
  replicas: 1 # A second would be another world.
  selector:
    matchLabels: {app.kubernetes.io/name: terrane}
  template:
    metadata:
      labels: {app.kubernetes.io/name: terrane}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be variables named TERRANE_*.
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: terrane:0.1.0
          env:
            - {name: TERRANE_TOKEN_KEY_FILE, value: /run/secrets/terrane/token.key}
            - {name: TERRANE_HTTP, value: "0.0.0.0:8080"}
            - {name: TERRANE_HTTP_PASSWORD_FILE, value: /run/secrets/terrane/map.password}
            - {name: TERRANE_LOG_FORMAT, value: json}
          ports:
            - {name: game, containerPort: 7777, protocol: UDP}
            - {name: http, containerPort: 8080}
          startupProbe: # A start may have to index a prop anew.
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources: # With no limit on CPU, since throttling makes ticks late.
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups}
            - {name: secrets, mountPath: /run/secrets/terrane, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: terrane}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
    - metadata: {name: backups}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 40Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: terrane
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # Keeps players' addresses, which --max-per-address counts by.
  selector: {app.kubernetes.io/name: terrane}
  ports:
    - {name: game, port: 7777, targetPort: game, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata:
  name: terrane-http
spec:
  clusterIP: None
  publishNotReadyAddresses: true # Metrics matter most when it is not ready.
  selector: {app.kubernetes.io/name: terrane}
  ports:
    - {name: http, port: 8080, targetPort: http}
