package object

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// codeSigningFailed means that the key did not sign.
const codeSigningFailed = "signing_failed"

// A Signature is an armored SSH signature, as `ssh-keygen -Y sign` writes it.
type Signature string

// A PublicKey is an SSH public key as "type base64", with no comment.
type PublicKey string

// KeyOf converts key.
func KeyOf(key ssh.PublicKey) PublicKey {
	return PublicKey(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))))
}

// Fingerprint returns the key's SHA-256 fingerprint, or "" if it is no key.
func (k PublicKey) Fingerprint() string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(k))
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(key)
}

// A Signed body carries a signature over the rest of itself.
type Signed interface {
	Body
	signature() *Signature
}

// Namespace returns the SSH signature namespace of a kind. It keeps a
// signature made for one purpose from serving another.
func Namespace(kind Kind) string { return "mcl-" + string(kind) }

// SignatureOf returns a body's signature, which is empty if it is unsigned.
func SignatureOf(body Signed) Signature { return *body.signature() }

// Payload returns the bytes that are signed: the body without its signature.
func Payload(body Signed) ([]byte, error) {
	duplicate := reflect.New(reflect.TypeOf(body).Elem())
	duplicate.Elem().Set(reflect.ValueOf(body).Elem())
	unsigned := duplicate.Interface().(Signed)
	*unsigned.signature() = ""
	block, err := Encode(unsigned)
	return block.Data, err
}

// PayloadHash identifies what was signed. Anyone can give a signed body a new
// CID, by salting it or re-armoring the signature, but not a new payload hash.
func PayloadHash(body Signed) (string, error) {
	payload, err := Payload(body)
	sum := sha256.Sum256(payload)
	return hex.EncodeToString(sum[:]), err
}

// Sign sets a body's signature.
func Sign(body Signed, signer ssh.Signer) error {
	payload, err := Payload(body)
	if err != nil {
		return err
	}
	signature, err := sshsig.Sign(bytes.NewReader(payload), signer, sshsig.HashSHA512, Namespace(body.Kind()))
	if err != nil {
		return Errorf(Unknown, codeSigningFailed, "the key did not sign: %w", err).WithRemedy("check the key with `ssh-keygen -Y sign`")
	}
	*body.signature() = Signature(sshsig.Armor(signature))
	return nil
}

// Signer checks a body's signature and returns the key that made it, or ""
// for an unsigned body. Whether that key is trusted is the reader's question.
func Signer(body Signed) (PublicKey, error) {
	if SignatureOf(body) == "" {
		return "", nil
	}
	payload, err := Payload(body)
	if err != nil {
		return "", err
	}
	// The payload is one CBOR item and names its kind, so no other pair gives these bytes.
	signed := sha256.Sum256(slices.Concat(payload, []byte(SignatureOf(body))))
	if key := verified.signerOf(signed); key != "" {
		return key, nil
	}
	signature, err := sshsig.Unarmor([]byte(SignatureOf(body)))
	if err == nil {
		err = sshsig.Verify(bytes.NewReader(payload), signature, signature.PublicKey, signature.HashAlgorithm, Namespace(body.Kind()))
	}
	if err != nil {
		return "", Errorf(No, codeBadSignature, "the signature on a %s does not verify: %w", body.Kind(), err).
			WithRemedy("it was altered after signing; get it again from its signer")
	}
	key := KeyOf(signature.PublicKey)
	verified.add(signed, key)
	return key, nil
}

// verified spares a second check of a good signature: an audit checks each with its block, and again for a status.
var verified signatureMemo

type signatureMemo struct {
	lock    sync.Mutex
	signers map[[sha256.Size]byte]unique.Handle[PublicKey]
}

func (m *signatureMemo) signerOf(signed [sha256.Size]byte) PublicKey {
	m.lock.Lock()
	defer m.lock.Unlock()
	if key, known := m.signers[signed]; known {
		return key.Value()
	}
	return ""
}

func (m *signatureMemo) add(signed [sha256.Size]byte, key PublicKey) {
	const most = 400_000 // about 20 MB
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.signers == nil || len(m.signers) >= most {
		m.signers = map[[sha256.Size]byte]unique.Handle[PublicKey]{}
	}
	m.signers[signed] = unique.Make(key)
}
