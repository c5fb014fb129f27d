# There is no key material, and nothing is encrypted. api/kms has the hooks.
locations: [regions, global, asia, asia1, eur3, eur4, eur5, europe, nam3, nam4, us]
enum-numbers:
  purpose: {ENCRYPT_DECRYPT: 1, ASYMMETRIC_SIGN: 5, ASYMMETRIC_DECRYPT: 6, RAW_ENCRYPT_DECRYPT: 7, MAC: 9}
  state: {ENABLED: 1, DISABLED: 2, DESTROYED: 3, DESTROY_SCHEDULED: 4}
  algorithm:
    GOOGLE_SYMMETRIC_ENCRYPTION: 1
    RSA_SIGN_PSS_2048_SHA256: 2
    RSA_SIGN_PSS_3072_SHA256: 3
    RSA_SIGN_PSS_4096_SHA256: 4
    RSA_SIGN_PKCS1_2048_SHA256: 5
    RSA_SIGN_PKCS1_3072_SHA256: 6
    RSA_SIGN_PKCS1_4096_SHA256: 7
    RSA_DECRYPT_OAEP_2048_SHA256: 8
    RSA_DECRYPT_OAEP_3072_SHA256: 9
    RSA_DECRYPT_OAEP_4096_SHA256: 10
    EC_SIGN_P256_SHA256: 12
    EC_SIGN_P384_SHA384: 13
    RSA_SIGN_PSS_4096_SHA512: 15
    RSA_SIGN_PKCS1_4096_SHA512: 16
    RSA_DECRYPT_OAEP_4096_SHA512: 17
    EXTERNAL_SYMMETRIC_ENCRYPTION: 18
    AES_256_GCM: 19
    HMAC_SHA256: 32
resources:
  projects.locations.keyRings:
    id: &id '[-\w]{1,63}'
    missing: KeyRing {name} not found.
    taken: KeyRing {name} already exists.
    except: [delete]
  projects.locations.keyRings.cryptoKeys:
    id: *id
    missing: CryptoKey {name} not found.
    taken: CryptoKey {name} already exists.
    except: [delete]
    defaults: {destroyScheduledDuration: 2592000s, versionTemplate.protectionLevel: SOFTWARE}
    required: [purpose]
    fixed: [purpose, destroyScheduledDuration, versionTemplate.protectionLevel, importOnly]
    ranges:
      destroyScheduledDuration: {min: 24h, max: 2880h}
  projects.locations.keyRings.cryptoKeys.cryptoKeyVersions:
    numbered: true
    missing: CryptoKeyVersion {name} not found.
    except: [delete]
    defaults: {generateTime: "{now}"}
