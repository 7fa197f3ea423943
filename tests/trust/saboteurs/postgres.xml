<?xml version="1.0"?>
<!-- A standby's table is edited while the standby is down. Whole pages are kept out of the log, since replaying
     one would repair it. -->
<configuration>
  <include file="common.xml"/>
  <property name="system" value="postgres"/>
  <property name="var.victim" value="n2"/>
  <property name="var.bin" value="/usr/lib/postgresql/15/bin"/>

  <cluster lab="true">
    <service name="postgres" nodes="n1,n2" port="5432" ordered="true">
      <file path="settings.conf">
        listen_addresses = '*'
        unix_socket_directories = ''
        shared_buffers = 16MB
        full_page_writes = off
        primary_conninfo = 'host=n1 user=postgres'
        wal_retrieve_retry_interval = 200ms
        wal_keep_size = 64MB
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
      <start>exec ${var.doomed} ${node.address} 5432 ${var.bin}/postgres -D data</start>
      <!-- A standby writes out its pages as it stops only if it has replayed a new checkpoint. -->
      <stop>
        sql() { ${var.bin}/psql -XAt -U postgres -h "$1" -c "$2"; }
        sql n1 "select pg_relation_filepath('failover_keys')" > table
        sql n1 checkpoint
        end=$(sql n1 "select pg_current_wal_flush_lsn()")
        until [ "$(sql n2 "select pg_last_wal_replay_lsn() >= '$end'")" = t ]; do sleep 0.05; done
        ${var.bin}/pg_ctl stop -D data --mode fast
      </stop>
      <ready>${var.bin}/pg_isready -h ${node.address} -U postgres</ready>
      <rejoin>python3 ${conf.dir}/damage.py postgres ${var.damage} "data/$(cat table)"</rejoin>
    </service>
  </cluster>

  <action type="StopProcess" target="${var.victim}" at="1s" duration="200ms"/>
</configuration>
