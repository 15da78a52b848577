import type { CauseId } from '../doctor/findings.ts';
import type { Localized } from './text.ts';

type Wording = [subject: string, fix: string];

const CAUSE_WORDING: Record<CauseId, Localized<Wording>> = {
  offline: {
    en: [
      'This device is offline',
      'Reconnect to the network. dsh dials again as soon as the browser is online.',
    ],
    zh: ['设备已离线', '请重新连接网络。浏览器恢复在线后，dsh 会自动重连。'],
  },
  'host-down': {
    en: [
      'Nothing answers at this address',
      'Start dsh on the host. If it is running, check the tunnel, VPN or firewall on the way to it.',
    ],
    zh: ['此地址没有任何响应', '请在主机上启动 dsh。如果已在运行，请检查途经的隧道、VPN 或防火墙。'],
  },
  'http-blocked': {
    en: [
      'WebSockets work, but HTTP requests do not',
      'Close other tabs of this host. A browser keeps six HTTP connections to a host, and each dsh tab can hold one.',
    ],
    zh: [
      'WebSocket 正常，但 HTTP 请求不通',
      '请关闭此主机的其他标签页。浏览器对同一主机最多保持六个 HTTP 连接，每个 dsh 标签页都可能占用一个。',
    ],
  },
  'bad-gateway': {
    en: [
      'The proxy answers, but dsh behind it does not',
      'Start dsh, and check that the proxy points at the port that dsh prints.',
    ],
    zh: ['代理正常，但后端的 dsh 没有响应', '请启动 dsh，并确认代理指向 dsh 启动时显示的端口。'],
  },
  'login-page': {
    en: [
      'A proxy or its login page answers in place of dsh',
      'Reload the tab and sign in to the proxy. If you are signed in, let the proxy pass /api/ on to dsh.',
    ],
    zh: [
      '响应来自代理或其登录页，而非 dsh',
      '请刷新页面并登录代理。如果已登录，请让代理把 /api/ 转发给 dsh。',
    ],
  },
  'login-needed': {
    en: [
      'The login is missing or has expired',
      'Open the link that dsh printed at start-up, with this host name in it. Behind a gateway, reload the tab and sign in again.',
    ],
    zh: [
      '尚未登录或登录已过期',
      '请打开 dsh 启动时给出的链接（主机名换成当前地址）。如果前面有网关，请刷新页面并重新登录。',
    ],
  },
  'untrusted-host': {
    en: [
      'dsh does not trust this host name',
      'If this address is yours, restart dsh with --trusted-host. That lets in whoever can reach the address, so keep it private or behind a login.',
    ],
    zh: [
      'dsh 不信任此主机名',
      '如果这是你自己的地址，请加上 --trusted-host 重启 dsh。此后能访问该地址的人都可以连入，请只在私有网络中使用或加上登录保护。',
    ],
  },
  'origin-mismatch': {
    en: [
      'dsh refuses this origin, because the proxy changes the Host header',
      'Make the proxy pass Host on unchanged, with its port, and start dsh with --trusted-host.',
    ],
    zh: [
      '代理改写了 Host 请求头，dsh 因此拒绝此来源',
      '请让代理原样转发 Host（包括端口），并加上 --trusted-host 启动 dsh。',
    ],
  },
  'api-not-forwarded': {
    en: [
      'The proxy serves the page, but not dsh’s API',
      'Make the proxy forward every path below this address to dsh.',
    ],
    zh: ['代理转发了页面，却没有转发 dsh 的接口', '请让代理把此地址下的所有路径都转发给 dsh。'],
  },
  'upgrade-stripped': {
    en: [
      'HTTP works, but the WebSocket upgrade does not arrive',
      'Make the proxy forward the Upgrade and Connection headers on every route.',
    ],
    zh: [
      'HTTP 正常，但 WebSocket 升级请求没有送达',
      '请让代理在所有路径上转发 Upgrade 和 Connection 请求头。',
    ],
  },
  'socket-silent': {
    en: [
      'The WebSocket opens, but carries nothing',
      'Something on the way holds its data back. Turn on WebSocket support in the tunnel, CDN or firewall, or try another network.',
    ],
    zh: [
      'WebSocket 能建立，但传不了数据',
      '途中有设备拦住了数据。请在隧道、CDN 或防火墙中开启 WebSocket 支持，或换一个网络。',
    ],
  },
  'not-dsh': {
    en: ['This address does not serve dsh', 'Start dsh, and open the address that it prints.'],
    zh: ['此地址上运行的不是 dsh', '请启动 dsh，然后打开它给出的地址。'],
  },
  'insecure-context': {
    en: [
      'Plain http hides a browser feature that dsh needs',
      'Keep Lifeline and “Missing browser features” on, and reload. Or serve dsh over https.',
    ],
    zh: [
      '普通 http 下缺少 dsh 所需的浏览器功能',
      '请保持 Lifeline 和“浏览器功能缺失”修复项开启，然后刷新页面；也可以改用 https。',
    ],
  },
  'missing-api': {
    en: [
      'This browser lacks a feature that dsh needs',
      'Keep Lifeline and “Missing browser features” on, and reload. If that does not help, update the browser.',
    ],
    zh: [
      '此浏览器缺少 dsh 必需的功能',
      '请保持 Lifeline 和“浏览器功能缺失”修复项开启，然后刷新页面。如仍无效，请升级浏览器。',
    ],
  },
  'module-failed': {
    en: [
      'A part of dsh’s page failed to load',
      'Reload the tab. If it fails again, update or remove the plugin with that name, and check that the proxy forwards /plugins/.',
    ],
    zh: [
      'dsh 页面的某个模块加载失败',
      '请刷新页面。如果仍然失败，请更新或移除该插件，并确认代理转发了 /plugins/。',
    ],
  },
  'unknown-wire': {
    en: [
      'This dsh connects in a way that Lifeline does not know',
      'dsh itself may work. Update Lifeline, or copy the report and send it to Lifeline’s maintainers.',
    ],
    zh: [
      'Lifeline 无法识别此 dsh 的连接方式',
      'dsh 本身可能一切正常。请更新 Lifeline，或复制报告并反馈给 Lifeline 的维护者。',
    ],
  },
  'not-started': {
    en: [
      'The host works, but dsh’s page has not started',
      'On a slow link, wait. Otherwise reload, and check that the proxy forwards /assets/ and /plugins/. Safari must be 16.4 or later.',
    ],
    zh: [
      '主机正常，但 dsh 页面尚未启动',
      '网络较慢时请稍候；否则请刷新页面，并确认代理转发了 /assets/ 和 /plugins/。Safari 需为 16.4 或更高版本。',
    ],
  },
  'link-dead': {
    en: [
      'This tab’s connection has died, though a new one works',
      'Keep “Dead connection” on and it heals by itself. Or reload the tab.',
    ],
    zh: ['此标签页的连接已假死，但新连接正常', '保持“连接假死”修复项开启即可自动恢复，也可以刷新页面。'],
  },
  'large-frame': {
    en: [
      'The connection is cut before a large history arrives',
      'Slow dsh’s heartbeat: add these lines on the host and restart dsh. If a proxy limits the size of WebSocket messages, raise that too.',
    ],
    zh: [
      '较大的历史还没传完，连接就被切断',
      '请放慢 dsh 的心跳：在主机上加入以下内容并重启 dsh。如果代理限制了 WebSocket 消息大小，也请调高。',
    ],
  },
  'not-permitted': {
    en: [
      'Lifeline may not run on this site',
      'Choose “Enable on this site” in Lifeline’s popup, and reload the tab.',
    ],
    zh: ['Lifeline 无权在此网站运行', '请在 Lifeline 弹窗中点击“在此网站启用”，然后刷新页面。'],
  },
  late: {
    en: ['Lifeline came after dsh had started', 'Reload the tab once.'],
    zh: ['Lifeline 晚于 dsh 启动', '请刷新一次页面。'],
  },
  'stale-page': {
    en: ['dsh answers, but this tab shows another page', 'Reload the tab, or open dsh’s start page.'],
    zh: ['dsh 有响应，但此标签页显示的是其他页面', '请刷新页面，或打开 dsh 的首页。'],
  },
  'missing-minor-api': {
    en: [
      'This browser lacks a feature that parts of dsh use',
      'Keep Lifeline and “Missing browser features” on, and reload. Or update the browser.',
    ],
    zh: [
      '此浏览器缺少 dsh 部分模块用到的功能',
      '请保持 Lifeline 和“浏览器功能缺失”修复项开启，然后刷新页面；也可以升级浏览器。',
    ],
  },
  'heartbeat-drops': {
    en: [
      'dsh’s heartbeat keeps cutting the connection',
      'Its pings are not answered in time. Add these lines on the host, and restart dsh.',
    ],
    zh: ['dsh 的心跳检测不断切断连接', '心跳没有及时得到应答。请在主机上加入以下内容，然后重启 dsh。'],
  },
  'regular-drops': {
    en: [
      'The connection is cut at a regular interval',
      'That is a timeout in a proxy or a tunnel. Raise its read or idle timeout.',
    ],
    zh: ['连接每隔固定时间就被切断', '这是代理或隧道的超时所致，请调高它的读取超时或空闲超时。'],
  },
  'frequent-drops': {
    en: [
      'The connection keeps dropping',
      'The drops have no pattern. Check the Wi-Fi, the tunnel, and whether dsh keeps restarting.',
    ],
    zh: ['连接频繁中断', '中断没有规律。请检查 Wi-Fi 和隧道，以及 dsh 是否在反复重启。'],
  },
  'history-unreadable': {
    en: [
      'The history of the open session cannot be read',
      'The connection works. Open the session again; if the same error comes back, look for it in dsh’s output on the host.',
    ],
    zh: [
      '无法读取当前会话的历史',
      '连接正常。请重新打开此会话；如果仍是同样的错误，请在主机上查看 dsh 的输出。',
    ],
  },
  'operation-unavailable': {
    en: [
      'This dsh lacks something that Lifeline uses',
      'The affected views say what is missing, and the rest still works. Update Lifeline, or copy the report and send it to Lifeline’s maintainers.',
    ],
    zh: [
      '此 dsh 缺少 Lifeline 用到的功能',
      '受影响的页面会说明缺少什么，其余功能不受影响。请更新 Lifeline，或复制报告并反馈给 Lifeline 的维护者。',
    ],
  },
  'repair-failed': {
    en: [
      'A repair has stopped on an error',
      'Reload the tab to start it again. If it stops again, copy the report and send it to Lifeline’s maintainers.',
    ],
    zh: [
      '有修复项因出错而停止',
      '刷新页面即可重新启动。如果再次停止，请复制报告并反馈给 Lifeline 的维护者。',
    ],
  },
  'repair-no-match': {
    en: [
      'A repair does not fit this version of dsh',
      'The other repairs still work. Update Lifeline, or copy the report and send it to Lifeline’s maintainers.',
    ],
    zh: [
      '有修复项不适用于此版本的 dsh',
      '其他修复项不受影响。请更新 Lifeline，或复制报告并反馈给 Lifeline 的维护者。',
    ],
  },
  'companion-version': {
    en: [
      'The companion is of another version',
      'Install the companion that came with this Lifeline, and restart dsh.',
    ],
    zh: ['配套插件的版本不匹配', '请安装与当前 Lifeline 同版本的配套插件，然后重启 dsh。'],
  },
  'companion-hook': {
    en: [
      'The companion could not attach to a part of dsh',
      'Its other parts still work. Update the companion, or copy the report and send it to Lifeline’s maintainers.',
    ],
    zh: [
      '配套插件未能接入 dsh 的某个部分',
      '其余功能不受影响。请更新配套插件，或复制报告并反馈给 Lifeline 的维护者。',
    ],
  },
  'settings-refused': {
    en: [
      'dsh takes settings from loopback only',
      'Conversations work here. To change settings or keys, open dsh on the host itself, or at 127.0.0.1 through an SSH tunnel.',
    ],
    zh: [
      'dsh 只允许从本机地址访问设置',
      '对话不受影响。如需修改设置或密钥，请在主机上打开 dsh，或通过 SSH 隧道访问 127.0.0.1。',
    ],
  },
  'plain-http': {
    en: [
      'This connection is not encrypted',
      'Lifeline fills in what dsh lacks on plain http. Outside a network that you trust, use https or a tunnel.',
    ],
    zh: [
      '此连接未加密',
      'Lifeline 已补齐 dsh 在普通 http 下缺少的功能。在不可信的网络中，请使用 https 或隧道。',
    ],
  },
  'companion-absent': {
    en: [
      'The optional companion is not installed',
      'It retries a failed request in place, and brings Lifeline to phones. Install it on the host, and restart dsh.',
    ],
    zh: [
      '未安装配套插件（可选）',
      '它能原地重试失败的请求，并让手机也用上 Lifeline。请在主机上安装，然后重启 dsh。',
    ],
  },
};

/** What the doctor says of each cause. docs/troubleshooting.md repeats it word for word. */
export const findingText: Localized<(id: CauseId) => Wording> = {
  en: (id) => CAUSE_WORDING[id].en,
  zh: (id) => CAUSE_WORDING[id].zh,
};
