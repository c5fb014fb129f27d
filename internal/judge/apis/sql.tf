resource "google_sql_database_instance" "postgres" {
  name                = "postgres"
  database_version    = "POSTGRES_16"
  deletion_protection = false
  settings {
    edition     = "ENTERPRISE"
    tier        = "db-custom-1-3840"
    disk_size   = 20
    user_labels = { team = "web" }
    backup_configuration {
      enabled                        = true
      start_time                     = "03:00"
      point_in_time_recovery_enabled = true
    }
    database_flags {
      name  = "max_connections"
      value = "200"
    }
    ip_configuration {
      ssl_mode = "ENCRYPTED_ONLY"
      authorized_networks { value = "192.0.2.0/24" }
    }
    maintenance_window {
      day  = 7
      hour = 4
    }
  }
}

resource "google_sql_database" "shop" {
  name     = "shop"
  instance = google_sql_database_instance.postgres.name
}

resource "google_sql_user" "ada" {
  name     = "ada@example.com"
  instance = google_sql_database_instance.postgres.name
  type     = "CLOUD_IAM_USER"
}

resource "google_sql_database_instance" "mysql" {
  name                = "mysql"
  database_version    = "MYSQL_8_0"
  deletion_protection = false
  settings { tier = "db-f1-micro" }
}
