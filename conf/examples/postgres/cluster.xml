<?xml version="1.0"?>
<!-- A PostgreSQL primary and its standby in a lab. -->
<configuration>
  <property name="system" value="postgres"/>
  <property name="var.standby.names" value="*"/>
  <property name="var.bin" value="/usr/lib/postgresql/15/bin"/>

  <cluster lab="true">
    <service name="postgres" nodes="n1,n2" port="5432" ordered="true">
      <file path="settings.conf">
        listen_addresses = '*'
        unix_socket_directories = ''
        shared_buffers = 16MB
        max_wal_size = 64MB
        synchronous_standby_names = '${var.standby.names}'
        primary_conninfo = 'host=n1,n2 user=postgres target_session_attrs=primary connect_timeout=2'
        wal_retrieve_retry_interval = 200ms
        # For pg_rewind.
        wal_log_hints = on
        wal_keep_size = 128MB
      </file>
      <init nodes="n1">
        set -e
        ${var.bin}/initdb -D data -U postgres --auth trust --locale C --wal-segsize 1 --no-sync
        cat settings.conf >> data/postgresql.conf
        printf 'host %s all samenet trust\n' all replication >> data/pg_hba.conf
      </init>
      <init nodes="n2">
        set -e
        ${var.bin}/pg_basebackup -h n1 -U postgres -D data --checkpoint fast --no-sync
        touch data/standby.signal
      </init>
      <start>exec ${var.bin}/postgres -D data</start>
      <stop>${var.bin}/pg_ctl stop -D data --mode fast</stop>
      <ready>${var.bin}/pg_isready -h ${node.address} -U postgres</ready>
      <!-- A primary that was replaced gives up what only it has, and becomes a standby. pg_rewind learns the new
           timeline from a checkpoint. It also copies postgresql.auto.conf, where Promote has turned
           synchronous replication off for the moment. -->
      <rejoin>
        set -e
        primary='host=n1,n2 user=postgres target_session_attrs=primary connect_timeout=2'
        if [ ! -e data/standby.signal ] &amp;&amp; ${var.bin}/psql -X "$primary" -c checkpoint; then
          ${var.bin}/pg_rewind -D data --source-server "$primary"
          rm -f data/postgresql.auto.conf
          touch data/standby.signal
        fi
      </rejoin>
    </service>
  </cluster>
</configuration>
