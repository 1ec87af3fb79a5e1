#include <openssl/evp.h>
#include <openssl/rand.h>

#include "faro/base/text.h"
#include "functions/native.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

// Spark puts the initialization vector before the ciphertext, and GCM's tag after it.
class Aes {
 public:
  Aes(std::string_view key, std::string_view mode_name, std::string_view padding) : key_(key) {
    const std::string mode = to_lower(mode_name);
    tag_size_ = mode == "gcm" ? 16 : 0;
    if ((mode == "gcm" || mode == "cbc" || mode == "ecb") &&
        (equal_ignoring_case(padding, "default") ||
         equal_ignoring_case(padding, mode == "gcm" ? "none" : "pkcs")))
      cipher_ =
          EVP_get_cipherbyname(("aes-" + std::to_string(key.size() * 8) + "-" + mode).c_str());
  }

  // Each returns whether it worked.
  bool encrypt(std::string_view plain, std::string_view given_vector, std::string_view checked,
               std::string& out) {
    if (cipher_ == nullptr || (!given_vector.empty() && given_vector.size() != vector_size()))
      return false;
    out.assign(given_vector).resize(vector_size());
    if (given_vector.empty() && RAND_bytes(bytes(out), static_cast<int>(out.size())) != 1)
      return false;
    if (!start(out, checked, 1) || !finish(plain, out)) return false;
    out.resize(out.size() + tag_size_);
    return control_tag(EVP_CTRL_GCM_GET_TAG, out);
  }

  bool decrypt(std::string_view sealed, std::string_view checked, std::string& out) {
    if (cipher_ == nullptr || sealed.size() < vector_size() + tag_size_) return false;
    if (sealed.size() == vector_size() && checked.empty()) return true;
    return start(sealed, checked, 0) && control_tag(EVP_CTRL_GCM_SET_TAG, sealed) &&
           finish(sealed.substr(vector_size(), sealed.size() - vector_size() - tag_size_), out);
  }

 private:
  static unsigned char* bytes(std::string_view text) {
    return reinterpret_cast<unsigned char*>(const_cast<char*>(text.data()));
  }
  std::size_t vector_size() const { return EVP_CIPHER_get_iv_length(cipher_); }

  bool start(std::string_view vector, std::string_view checked, int encrypts) {
    int size = 0;
    return context_ &&
           EVP_CipherInit_ex(context_.get(), cipher_, nullptr, bytes(key_), bytes(vector),
                             encrypts) == 1 &&
           (checked.empty() ||
            (tag_size_ > 0 && EVP_CipherUpdate(context_.get(), nullptr, &size, bytes(checked),
                                               static_cast<int>(checked.size())) == 1));
  }

  bool finish(std::string_view input, std::string& out) {
    const std::size_t start = out.size();
    out.resize(start + input.size() + EVP_MAX_BLOCK_LENGTH);
    int size = 0;
    int last = 0;
    const bool worked = EVP_CipherUpdate(context_.get(), bytes(out) + start, &size, bytes(input),
                                         static_cast<int>(input.size())) == 1 &&
                        EVP_CipherFinal_ex(context_.get(), bytes(out) + start + size, &last) == 1;
    out.resize(start + size + last);
    return worked;
  }

  bool control_tag(int action, std::string_view sealed) {
    return tag_size_ == 0 ||
           EVP_CIPHER_CTX_ctrl(context_.get(), action, static_cast<int>(tag_size_),
                               bytes(sealed) + sealed.size() - tag_size_) == 1;
  }

  std::string_view key_;
  const EVP_CIPHER* cipher_ = nullptr;
  std::size_t tag_size_ = 0;
  std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context_{EVP_CIPHER_CTX_new(),
                                                                      EVP_CIPHER_CTX_free};
};

// The message shows no argument, since one is a secret.
template <bool Encrypts>
void run_aes(NativeRow& row) {
  Aes aes(row.text(1), row.text(2), row.text(3));
  std::string& out = row.buffer();
  if (Encrypts ? aes.encrypt(row.text(0), row.text(4), row.text(5), out)
               : aes.decrypt(row.text(0), row.text(4), out))
    return row.give_text(out);
  row.fail(
      "[INVALID_PARAMETER_VALUE.AES] AES needs the right key, of 16, 24 or 32 bytes, the mode "
      "GCM, CBC or ECB, and undamaged data");
}

constexpr Function kCipherRows[]{
    {"aes_encrypt",
     "binary binary string='GCM' string='DEFAULT' binary='' binary=''",
     {},
     {},
     [](Call& call) {
       Term term = fill("faro_aes_encrypt($*)", call, Kind::binary);
       term.once = true;
       return term;
     }},
    {"aes_decrypt try_aes_decrypt", "binary binary string='GCM' string='DEFAULT' binary=''",
     "binary", "faro_$f($*)"},
};

constexpr Native kCipherNativeRows[]{
    {"aes_encrypt", "binary binary string string binary binary", "binary", run_aes<true>,
     kVolatile},
    {"aes_decrypt", "binary binary string string binary", "binary", run_aes<false>, kHasTry},
};

}  // namespace

extern const Group kCiphers{"Hashes and ciphers", Role::scalar, kCipherRows};
extern const Natives kCipherNatives{kCipherNativeRows};

}  // namespace faro::sql::dialect
