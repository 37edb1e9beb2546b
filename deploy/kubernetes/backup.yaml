# Asks the server for a backup through its admin socket, so it runs on the server's node and mounts the same volumes.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: terrane-backup
spec:
  schedule: "17 4 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 7200
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {app.kubernetes.io/name: terrane}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              image: terrane:0.1.0
              command: [/usr/local/share/terrane/backup.sh, /backups, "7"]
              resources:
                requests: {cpu: 100m, memory: 128Mi}
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /data, readOnly: true}
                - {name: backups, mountPath: /backups}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: data-terrane-0}
            - name: backups
              persistentVolumeClaim: {claimName: backups-terrane-0}
