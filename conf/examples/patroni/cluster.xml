<?xml version="1.0"?>
<!-- Three PostgreSQL nodes under Patroni, its etcd, and the HAProxy through which all clients go. -->
<configuration>
  <property name="system" value="postgres"/>
  <property name="client.endpoint" value="proxy:5432"/>
  <property name="start.timeout" value="120s"/>
  <property name="var.synchronous" value="true"/>
  <property name="var.bin" value="/usr/lib/postgresql/15/bin"/>

  <cluster lab="true">
    <node name="store" faults="false"/>
    <node name="proxy" faults="false"/>

    <service name="etcd" nodes="store" port="2379">
      <start>
        exec etcd --data-dir data --enable-v2 \
          --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379
      </start>
    </service>

    <service name="postgres" nodes="n1,n2,n3" port="5432" needs="etcd">
      <!-- Patroni's stock ttl is 30 s. These times make the example quicker. -->
      <file path="patroni.yml">
        scope: example
        name: ${node.name}
        etcd:
          host: ${store.address}:2379
        restapi:
          listen: ${node.address}:8008
          connect_address: ${node.address}:8008
        bootstrap:
          initdb: [no-sync, {locale: C}, {wal-segsize: "1"}]
          pg_hba: [host all all samenet trust, host replication all samenet trust, local all all trust]
          dcs:
            ttl: 10
            loop_wait: 1
            retry_timeout: 4
            synchronous_mode: ${var.synchronous}
            postgresql:
              use_pg_rewind: true
              parameters: {shared_buffers: 16MB, max_wal_size: 64MB, wal_retrieve_retry_interval: 200ms}
        postgresql:
          listen: ${node.address}:5432
          connect_address: ${node.address}:5432
          bin_dir: ${var.bin}
          data_dir: ${service.dir}/data
          pgpass: ${service.dir}/pgpass
          parameters: {unix_socket_directories: ""}
          authentication:
            superuser: {username: postgres}
            replication: {username: replicator}
      </file>
      <start>exec patroni patroni.yml</start>
      <!-- Patroni names a synchronous standby only some time after that has come up. -->
      <started>
        until ! ${var.synchronous} || curl -sf http://n1:8008/cluster | grep -q sync_standby; do sleep 0.2; done
      </started>
    </service>

    <service name="haproxy" nodes="proxy" port="5432" needs="postgres">
      <file path="haproxy.cfg">
        listen primary
          bind :5432
          timeout connect 1s
          timeout client 10m
          timeout server 10m
          option httpchk GET /primary
          default-server check port 8008 inter 500ms rise 1 fall 2 on-marked-down shutdown-sessions
          server n1 ${n1.address}:5432
          server n2 ${n2.address}:5432
          server n3 ${n3.address}:5432
      </file>
      <start>exec /usr/sbin/haproxy -db -f haproxy.cfg</start>
      <started>until ${var.bin}/psql -X -h proxy -U postgres -c 'CREATE TEMP TABLE t ()'; do sleep 0.2; done</started>
    </service>
  </cluster>
</configuration>
