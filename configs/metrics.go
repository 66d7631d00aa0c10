package configs

const shortestMetricsToken = 16

// loadMetricsToken returns "" if no file is named.
func (f *file) loadMetricsToken(path *string) string {
	const key = "metrics_token_file"
	if *path == "" {
		return ""
	}
	token, ok := f.readSecret(key, path)
	if ok && len(token) < shortestMetricsToken {
		f.refuse(key, "the token must have at least %d bytes, not %d; make one with `openssl rand -hex 32`", shortestMetricsToken, len(token))
	}
	return token
}
