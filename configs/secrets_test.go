package configs_test

import (
	"strings"
	"testing"

	"tiffin/configs"
)

func TestTheEnvironmentOverridesEverySecret(t *testing.T) {
	s := newSite(t)
	s.edit("node.toml", `"stripe.secret"`, `"lost"`)
	s.edit("node.toml", "[kafka]", "[kafka]\nbrokers = ['k:9092']\nsasl = 'plain'\nusername = 'me'\npassword = 'in place'")
	s.edit("router.toml", "jwt_secret_file =", "#")
	variables := []string{"TIFFIN_AUTH_JWT_SECRET", "TIFFIN_PAYMENTS_SECRET_KEY", "TIFFIN_PAYMENTS_WEBHOOK_SECRET", "TIFFIN_KAFKA_PASSWORD"}
	var want []string
	for _, name := range variables {
		want = append(want, name+jwtSecret)
		t.Setenv(name, name+jwtSecret+"\n")
		wantEqual(t, configs.SetsSecret(name+"=x"), true)
		wantEqual(t, configs.SetsSecret(name+"_FILE=x"), false)
		wantEqual(t, strings.Contains(s.read("node.toml"), name), true)
	}
	node := s.node()
	wantEqual(t, []string{node.Auth.Secret, node.Payments.SecretKey, node.Payments.WebhookSecret, node.Kafka.Password}, want)
	wantEqual(t, s.router().Auth, configs.Auth{Secret: want[0]})
}

func TestABlankVariableLeavesTheFilesSecret(t *testing.T) {
	t.Setenv("TIFFIN_AUTH_JWT_SECRET", " \n")
	wantEqual(t, newSite(t).node().Auth.Secret, jwtSecret)
}

func TestAShortSecretInTheEnvironmentIsNamedAndNotShown(t *testing.T) {
	t.Setenv("TIFFIN_AUTH_JWT_SECRET", jwtSecret[:31])
	_, err := configs.LoadNode(newSite(t).path("node.toml"))
	wantError(t, err, "TIFFIN_AUTH_JWT_SECRET", "at least 32 bytes")
	wantEqual(t, strings.Contains(err.Error(), jwtSecret[:4]), false)
}

func TestAPrivateKeyPastedForItsFileIsNotShown(t *testing.T) {
	key := nodePair().key
	for _, name := range []string{"ca.pem", "node.pem", "node.key"} {
		s := newSite(t)
		s.edit("node.toml", `"`+name+`"`, "'''"+key+"'''")
		_, err := configs.LoadNode(s.path("node.toml"))
		wantError(t, err, "node.toml: tls.")
		wantEqual(t, strings.Contains(err.Error(), strings.Split(key, "\n")[1][:16]), false)
	}
}
