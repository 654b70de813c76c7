interface Port {
  postMessage(message: unknown, options: StructuredSerializeOptions): void;
}

/** Posts a message, and moves the attachments that can be moved. */
export function postPacket(to: Port, json: string, attachments: unknown[]): void {
  const transfer = attachments
    .map((attachment) => (ArrayBuffer.isView(attachment) ? attachment.buffer : attachment))
    .filter((item) => item instanceof ArrayBuffer || item instanceof ImageBitmap || item instanceof OffscreenCanvas);
  to.postMessage({ json, attachments }, { transfer: [...new Set(transfer)] });
}

export const postToPage = (json: string, attachments: unknown[]) => postPacket(self, json, attachments);

export const reportFailure = (reason: unknown) => postMessage({ failed: String(reason) });

export const reportReady = () => postMessage({ ready: BUILD_ID });

export const reportDownload = () => postMessage({ download: "started" });

export const reportFailedDownload = () => postMessage({ download: "failed" });
