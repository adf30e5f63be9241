export const SCHEME_NAMES = {
  'standard-webhooks': 'Standard Webhooks',
  stripe: 'Stripe',
  github: 'GitHub',
  'wechatpay-v3': 'WeChat Pay v3',
};
