package shipping_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"tiffin/cell/backup/objects"
	"tiffin/configs"
)

func freePorts(t *testing.T, count int) (ports []int) {
	t.Helper()
	for range count {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// startS3 runs SeaweedFS, and returns the config of an empty bucket in it.
func startS3(t *testing.T) configs.Backup {
	t.Helper()
	weed, err := exec.LookPath("weed")
	if err != nil {
		t.Skip("SeaweedFS is not on the PATH; `make test` fetches it where micromamba is installed")
	}
	dir := t.TempDir()
	args := []string{
		"server", "-s3", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0", "-s3.port.iceberg=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer"), "-s3.localSocket=" + filepath.Join(dir, "s3"),
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	address := fmt.Sprint("127.0.0.1:", ports[0])
	config := configs.Backup{
		URL: "s3://tiffin", Bucket: "tiffin", Endpoint: "http://" + address, AccessKeyID: "tiffin", SecretAccessKey: rand.Text(),
	}
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir = dir
	server.Env = append(os.Environ(), "AWS_ACCESS_KEY_ID="+config.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+config.SecretAccessKey)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It is killed, which is an error.

	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(config.AccessKeyID, config.SecretAccessKey, "")})
	must(t, err)
	_, err = backoff.Retry(t.Context(), func() (minio.UploadInfo, error) {
		_ = client.MakeBucket(t.Context(), config.Bucket, minio.MakeBucketOptions{}) // The write shows whether it is there.
		return client.PutObject(t.Context(), config.Bucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(2*time.Minute))
	must(t, err)
	return config
}

func TestARealS3ServerIsAStore(t *testing.T) {
	t.Parallel()
	bucket := startS3(t)
	folder := func() configs.Backup {
		config := bucket
		config.Prefix = "tests/" + rand.Text()
		return config
	}
	t.Run("every moment", func(t *testing.T) { everyMomentCanBeRestored(t, folder()) })
	t.Run("pruning", func(t *testing.T) { pruningKeepsTheRetention(t, newRig(t, folder())) })
	for kind, damage := range damages {
		t.Run(kind, func(t *testing.T) { aDamagedPieceIsAnError(t, newRig(t, folder()), damage) })
	}

	// Neither mistake may pass for an empty store, in which a city could be founded again.
	wrongSecret, wrongBucket := folder(), folder()
	wrongSecret.SecretAccessKey = "wrong"
	wrongBucket.Bucket = "tifin"
	for _, config := range []configs.Backup{wrongSecret, wrongBucket} {
		store, err := objects.New(config, "pune")
		must(t, err)
		defer store.Close()
		var listErr error
		for _, listErr = range store.List(t.Context(), "states", "") {
			continue
		}
		_, openErr := store.Open(t.Context(), "ends/test.age")
		if listErr == nil || openErr == nil || errors.Is(openErr, fs.ErrNotExist) {
			t.Errorf("in %s, a listing gave %v, and a read %v", config.Bucket, listErr, openErr)
		}
	}
}
