resource "google_kms_key_ring" "ring" {
  name     = "ring"
  location = local.region
}

resource "google_kms_crypto_key" "data" {
  name            = "data"
  key_ring        = google_kms_key_ring.ring.id
  rotation_period = "7776000s"
  labels          = { team = "web" }
}

resource "google_kms_crypto_key" "signing" {
  name     = "signing"
  key_ring = google_kms_key_ring.ring.id
  purpose  = "ASYMMETRIC_SIGN"
  version_template { algorithm = "EC_SIGN_P256_SHA256" }
}

resource "google_kms_crypto_key_iam_member" "data" {
  crypto_key_id = google_kms_crypto_key.data.id
  role          = "roles/cloudkms.cryptoKeyEncrypter"
  member        = "group:web@example.com"
}

output "exceptions" {
  value = {
    # The provider only has a key's versions destroyed.
    remains = [
      "projects/*/locations/*/keyRings/ring",
      "projects/*/locations/*/keyRings/ring/cryptoKeys/*",
      "projects/*/locations/*/keyRings/ring/cryptoKeys/*/cryptoKeyVersions/1",
    ]
  }
}
