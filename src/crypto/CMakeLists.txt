target_sources(tenure_crypto PRIVATE key.cpp secret.cpp sodium_cipher.cpp)
