/** The default of KIMO_HELPER_IMAGE: an image with a statically linked /bin/busybox. */
export const DEFAULT_HELPER_IMAGE = 'busybox:1.37.0-musl';

/** For a setting or an option that names an image. Kubernetes itself checks the syntax. */
export const IMAGE_NAME = {
  accepts: (text: unknown): boolean => /^\S+$/.test(String(text)),
  expected: 'the name of an image',
};
